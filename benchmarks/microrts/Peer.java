import ai.abstraction.LightRush;
import ai.abstraction.RangedRush;
import ai.core.AI;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import rts.GameState;
import rts.PhysicalGameState;
import rts.PlayerAction;
import rts.UnitAction;
import rts.units.Unit;
import rts.units.UnitTypeTable;
import util.Pair;

/**
 * Times microRTS: LightRush against RangedRush, then the bare engine on their recorded actions.
 * Only the playing thread's CPU time counts, so the JIT and the garbage collector are free.
 */
public class Peer {
    record Order(int unitIndex, UnitAction action) {}

    static final int MAX_TICKS = 12_000;
    static final UnitTypeTable TYPES = new UnitTypeTable();
    static PhysicalGameState map;
    static final List<List<Order>> recorded = new ArrayList<>();
    static long unitTicks;

    static int play(boolean record) throws Exception {
        GameState game = new GameState(map.clone(), TYPES);
        AI first = new LightRush(TYPES), second = new RangedRush(TYPES);
        do {
            PlayerAction[] actions = {first.getAction(0, game), second.getAction(1, game)};
            for (PlayerAction action : actions) {
                game.issueSafe(action);
                if (record) {
                    List<Order> orders = new ArrayList<>();
                    for (Pair<Unit, UnitAction> pair : action.getActions()) {
                        orders.add(new Order(game.getUnits().indexOf(pair.m_a), pair.m_b));
                    }
                    recorded.add(orders);
                }
            }
            if (record) {
                unitTicks += game.getUnits().stream().filter(unit -> unit.getPlayer() >= 0).count();
            }
        } while (!game.cycle() && game.getTime() < MAX_TICKS);
        return game.getTime();
    }

    /** With `checked`, runs microRTS's usual loop; otherwise skips validation and empty turns. */
    static int replay(boolean checked) {
        GameState game = new GameState(map.clone(), TYPES);
        int next = 0;
        do {
            for (int player = 0; player < 2; player++) {
                List<Order> orders = recorded.get(next++);
                if (orders.isEmpty() && !checked) continue;
                PlayerAction action = new PlayerAction();
                for (Order order : orders) {
                    action.addUnitAction(game.getUnits().get(order.unitIndex), order.action);
                }
                if (checked) game.issueSafe(action);
                else game.issue(action);
            }
        } while (!game.cycle() && next < recorded.size());
        if (!game.gameover()) throw new IllegalStateException("the replay drifted");
        return game.getTime();
    }

    static double ticksPerSecond(Callable<Integer> game, double seconds) throws Exception {
        var clock = ManagementFactory.getThreadMXBean();
        long began = clock.getCurrentThreadCpuTime(), ticks = 0, spent;
        do {
            ticks += game.call();
            spent = clock.getCurrentThreadCpuTime() - began;
        } while (spent < seconds * 1e9);
        return ticks / (spent / 1e9);
    }

    public static void main(String[] arguments) throws Exception {
        map = PhysicalGameState.load(arguments[0], TYPES);
        double seconds = Double.parseDouble(arguments[1]);
        int ticks = play(true);
        List<Callable<Integer>> games =
                List.of(() -> play(false), () -> replay(true), () -> replay(false));
        for (Callable<Integer> game : games) {
            ticksPerSecond(game, seconds); // warms the JVM
            System.out.print(ticksPerSecond(game, seconds) + " ");
        }
        System.out.println((double) unitTicks / ticks);
    }
}
